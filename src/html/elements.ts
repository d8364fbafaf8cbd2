const NAMES_BY_ROLE = {
  anchor: 'a',
  heading: 'h1 h2 h3 h4 h5 h6',
  cell: 'td th',
  reference: 'area link frame object embed',
  media: 'img image source video audio track',
  meta: 'meta',
  base: 'base',
  root: 'html',
  template: 'template',
  foreign: 'svg math',
  /** Elements whose content is not markup. */
  raw: 'script style title textarea xmp iframe noembed noframes plaintext',
  /** Known by name for the sake of SVG and MathML. */
  plain: 'font foreignobject desc mi mo mn ms mtext annotation-xml',
};

/** Elements that a browser sets apart from the text around them. */
const BLOCKS =
  'address article aside blockquote br button caption center dd details dialog dir div dl dt fieldset figcaption ' +
  'figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup option p ' +
  'plaintext pre search section select summary table tbody td textarea tfoot th thead tr ul xmp';

/** HTML standard, "The rules for parsing tokens in foreign content". */
const LEAVE_FOREIGN_CONTENT =
  'b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta ' +
  'nobr ol p pre ruby s small span strong strike sub sup table tt u ul var';

export type Role = keyof typeof NAMES_BY_ROLE;

/** What the scanner knows about an element name. */
export interface ElementKind {
  /** Small and unique; 0 for every unknown name. */
  readonly id: number;
  readonly name: string;
  readonly role: Role;
  readonly isBlock: boolean;
  readonly leavesForeignContent: boolean;
}

export const UNKNOWN_ELEMENT: ElementKind = {
  id: 0,
  name: '',
  role: 'plain',
  isBlock: false,
  leavesForeignContent: false,
};

export const MAX_ELEMENT_KINDS = 128;

export function elementKinds(): Map<string, ElementKind> {
  const roles = new Map(
    Object.entries(NAMES_BY_ROLE).flatMap(([role, names]) => names.split(' ').map((name) => [name, role as Role])),
  );
  const blocks = new Set(BLOCKS.split(' '));
  const leavers = new Set(LEAVE_FOREIGN_CONTENT.split(' '));
  const kinds = new Map<string, ElementKind>();
  for (const name of new Set([...roles.keys(), ...blocks, ...leavers])) {
    kinds.set(name, {
      id: kinds.size + 1,
      name: name === 'image' ? 'img' : name,
      role: roles.get(name) ?? 'plain',
      isBlock: blocks.has(name),
      leavesForeignContent: leavers.has(name),
    });
  }
  return kinds;
}
