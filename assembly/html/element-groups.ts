/** Elements that a browser sets apart from the text around them. */
export const BLOCKS = `address article aside blockquote br button caption center dd details dialog dir div dl dt \
fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup \
option p plaintext pre search section select summary table tbody td textarea tfoot th thead tr ul xmp`;

/** HTML standard, "The rules for parsing tokens in foreign content". */
export const LEAVE_FOREIGN_CONTENT = `b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 \
head hr i img li listing menu meta nobr ol p pre ruby s small span strong strike sub sup table tt u ul var`;

/** Elements whose content is not markup. */
export const RAW_TEXT = 'script style title textarea xmp iframe noembed noframes plaintext';

/** Elements that are not tracked inside SVG or MathML, as they hold no markup or are dealt with on their own. */
export const UNTRACKED =
  'area base br embed frame hr html image img link math meta object source svg track audio video';
