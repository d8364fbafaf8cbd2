// Draws rows in COOLjsTree's format as nested lists, in place of that library.
function drawMenu(rows, parent) {
  const list = parent.appendChild(document.createElement('ul'));
  for (const [label, link, target, ...children] of rows) {
    const item = list.appendChild(document.createElement('li'));
    const anchor = Object.assign(item.appendChild(document.createElement('a')), { textContent: label });
    if (link) Object.assign(anchor, { href: new URL(link, document.scripts[0].src), target });
    if (children.length > 0) drawMenu(children, item);
  }
}
