import { render } from 'preact';
import { App } from './app.js';
import './styles/base.css';
import './styles/parts.css';
import './styles/tables.css';
import './styles/charts.css';
import './styles/views.css';

const root = document.body.appendChild(document.createElement('div'));
render(<App />, root);
