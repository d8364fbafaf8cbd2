import type { HostRecord } from '../../model/records.js';
import type { Reads } from '../database.js';
import { scan } from '../slices.js';

export const allHosts = (database: Reads): AsyncGenerator<HostRecord[]> => scan(database, 'host');
