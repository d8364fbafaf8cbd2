import type { Settings } from './schema.js';

export const isRendering = ({ render }: Settings): boolean => render === 'auto' || render === 'always';
