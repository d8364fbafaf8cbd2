import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import icon from '../icon.svg';
import type { Standing } from '../overview-data.js';
import { linkTo } from '../route.js';

export const VIEWS = new Map([
  ['', 'Overview'],
  ['search', 'Search'],
  ['structure', 'Structure'],
  ['reports', 'Reports'],
  ['page', 'Why'],
]);

const THEME_KEY = 'dragline-theme';

/** Choosing the system's own theme goes back to following the system. */
function ThemeSwitch(): VNode {
  const [chosen, setChosen] = useState(() => localStorage.getItem(THEME_KEY));
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const other = (chosen ?? system) === 'dark' ? 'light' : 'dark';
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = chosen ?? '';
    if (chosen) localStorage.setItem(THEME_KEY, chosen);
    else localStorage.removeItem(THEME_KEY);
  }, [chosen]);
  const label = `Switch to the ${other} theme`;
  return (
    <button
      type="button"
      class="theme"
      aria-label={label}
      title={label}
      onClick={() => setChosen(other === system ? null : other)}
    >
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
        <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
      </svg>
    </button>
  );
}

export function Header({ view, standing }: { view: string; standing: Standing | undefined }): VNode {
  return (
    <header class="top">
      <a class="brand" href={linkTo('')}>
        <img src={icon} alt="" />
        Dragline
      </a>
      <nav aria-label="Views">
        {[...VIEWS].map(([name, label]) => (
          <a key={name} href={linkTo(name)} aria-current={name === view ? 'page' : undefined}>
            {label}
          </a>
        ))}
      </nav>
      <span role="status" class="standing">
        {standing && <span class={`badge ${standing.tone}`}>{standing.label}</span>}
      </span>
      <ThemeSwitch />
    </header>
  );
}
