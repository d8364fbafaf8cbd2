import { expect, test } from 'vitest';
import { actionOf } from '../../../src/formats/url/acting-url.js';

const lines = (text: string) => text.trim().split(/\s+/);

const ACTING = lines(`
  /wp-admin/ /blog/wp-admin/post-new.php /?p=4&_wpnonce=0a1b2c3d4e /shop/?add-to-cart=31 /cart/?remove_item=12
  /index.php?title=Tea&action=edit /index.php?title=Tea&action=markpatrolled&rcid=3 /index.php?title=Tea&veaction=edit
  /index.php?title=Tea&action=watch /index.php?title=Tea&action=purge /wiki/Special:MovePage/Tea
  /index.php?title=Special%3APreferences /w?title=Tea&token=0123456789abcdef%2B%5C
  /doku.php?id=tea&do=edit /doku.php?id=tea&do=admin /doku.php?id=tea&sectok=77aa /tea?do=subscribe
  /node/12/edit /node/add/article /admin/content /?q=node/12/delete /flag/flag/mine/3?token=Zx8_k2PqLm
  /secure/DeleteIssue!default.jspa?id=10 /secure/Workflow.jspa?id=10&atl_token=AB-CD /browse/OPS-12/assign
  /pages/editpage.action?pageId=5 /pages/createpage.action?spaceKey=HR /wiki/admin/viewgeneralconfig.action
  /team/app/-/edit/main/README.md /team/app/-/issues/new /team/app/-/jobs/88/retry /issues/4/toggle_subscription
  /posts/4/edit /posts/42-green-tea/destroy /posts/2024/delete/ /posts/4/like /delete/4 /posts/4?_method=DELETE
  /notes/3f2b8c1e-0d4a-4b6f-9c1d-2e7f8a9b0c1d/archive /inbox/9/mark-as-read /x?authenticity_token=abc
  /admin/ /backoffice/shop/order/7/change/ /x?csrfmiddlewaretoken=abc /remove?itemId=7 /posts/4/%64elete
  /posting.php?mode=quote&p=3 /viewtopic.php?t=3&watch=topic&hash=1a2b3c4d /ucp.php?i=pm /editpost.php?p=3
  /course/view.php?id=2&sesskey=Ab3dE /course/modedit.php?update=5 /moodle/admin/index.php
  /projects/ops/wiki/Start/edit /issues/7/copy /wiki/Start?action=delete&version=2 /ticket/3?__FORM_TOKEN=ab
  /index.php?option=com_content&task=article.trash /index.php?0123456789abcdef0123456789abcdef=1
  /index.php?r=post/delete&id=3 /index.php?topic=4;action=deletemsg /list?delete=12 /page?edit /x?Action=Approve
  /xwiki/bin/edit/Main/ /x?tx_news%5Baction%5D=delete /edit.php;jsessionid=1?n=2
  /orders/01HZX3K9QW8E7R6T5Y4U3I2O1P/delete /doc/aB3xK9mQ/delete /tasks/INV2024001/approve /posts/7-hello/delete
  /posts/4/delete.json /users/alice/delete /api/v1/teams/red/remove.json /user/bob/suspend/ /delete/4.json
`);

const PAGES = lines(`
  / /how-to-delete-a-file /docs/admin/backups /list?sort=new /admin/install.html /administration/ /admin-guide/
  /docs/api/delete /cli/edit /tags/edit/page/2 /docs/v2/delete /docs/3.11/install /manual/1-basics/install
  /questions/123/delete-a-branch /wiki/12/Delete_a_file /blog/2024/05/edit /blog/2024/05/12/delete/ /news/2024/update
  /post/123 /watch/123 /watch?v=12 /archive/2024 /news/new/2 /posts/4/comments /issues/7/history /posts/4/archive/2
  /search?q=delete /?s=edit /?q=delete /search?q=a/4/delete /?tag=remove /?status=approved /?filter=trash /?view=new
  /index.php?title=Delete /index.php?title=Tea&action=history /index.php?title=Tea&action=raw /wiki/Help:Edit
  /wiki/Special:AllPages /doku.php?id=tea&do=index /doku.php?id=admin:start /doku.php?id=tea&sectok=
  /x?action=view_edit_history /x?action=showpost /x?action=editorial /x?mode=market /x?action=deleted /x?mode=address
  /x?transaction=cancel /x?action=download&id=3 /x?edit=0 /x?disable_sidebar=1 /x?publish_year=2024 /x?edition=2
  /annonces?annonce=12 /coins?token=ETH /list?pageToken=CiAKGjBpNDd2Nmp2 /files/plan.pdf?token=0a1b2c3d4e5f
  /commit?hash=1a2b3c4d /pages/viewpage.action?pageId=5 /browse/OPS-12 /viewtopic.php?t=3 /how-to-delete.php?lang=en
  /function.delete.php /editorial.php?id=3 /team/app/-/blob/main/edit.rb /login?next=%2Fx%3Faction%3Dedit /a%zz?b=%
  /reference/commands/delete.html /docs/resources/users/delete /tools/cli/delete /api/v1beta1/delete /python3/install
  /widgets/table/edit.html /users/alice/posts /guides/linux/uninstall /crypto/sha256/update /api/users/delete
`);

test('the URLs with which applications act are told from pages', () => {
  expect(ACTING.filter((target) => actionOf(`https://example.com${target}`) === null)).toEqual([]);
  expect(PAGES.filter((target) => actionOf(`https://example.com${target}`) !== null)).toEqual([]);
});
