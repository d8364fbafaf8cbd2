import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { crawl, scratch } from '../../support/cli.js';
import { describeWith } from '../../support/services.js';
import { anchors, page, redirect, serveSite } from '../../support/site.js';
import { expectSuccess, newCluster, until } from './kit.js';
import { s3Place } from './servers.js';

describeWith(['postgres', 's3'], 'a crawl that was moved to PostgreSQL and S3', () => {
  test('answers every command as its folder does', { timeout: 400_000 }, async () => {
    const site = await serveSite({
      '/': page('Home', anchors('/a', '/copy', '/moved', '/missing', 'https://elsewhere.test/')),
      '/a': page('A', `fox ${anchors('/')}`),
      '/copy': page('A', `fox ${anchors('/')}`),
      '/moved': redirect(301, '/a'),
    });
    const folder = await crawl(site.origin);
    const cluster = newCluster(await s3Place());
    await expectSuccess(cluster.launch('import', folder.dir, '--segments', cluster.segments));
    const commands = [
      ...['/copy', '/missing'].map((path) => ['why', site.origin + path]),
      ...['broken', 'redirects', 'duplicates', 'skipped', 'traps', 'orphans', 'changes'].map((kind) => [
        'report',
        kind,
      ]),
      ...['csv', 'sections', 'graph'].map((format) => ['export', '--format', format]),
      ...[['rank'], ['verify'], ['reparse', '--dry-run'], ['compact']],
    ];
    await cluster.run('index');
    const untimed = (text: string) => text.replace(/ in [\d.]+ m?s| --(dir|store|name) \S+/g, '');
    for (const args of commands) {
      const [found, expected] = await Promise.all([cluster.run(...args), folder.run(...args)]);
      expect
        .soft([found.code, untimed(found.stdout)], `${args}: ${found.stderr}`)
        .toEqual([0, untimed(expected.stdout)]);
    }

    const out = scratch();
    await expectSuccess(
      cluster.launch('dump', '--output-dir', out),
      cluster.launch('export', '--format', 'wacz', '--out', join(scratch(), 'a.wacz')),
    );
    expect(readdirSync(out)).not.toEqual([]);
    const { output } = cluster.launch('serve', '--port', 0);
    const [origin] = await until(() => /http:\/\/127[\d.:]+/.exec(output.stdout + output.stderr));
    expect(await (await fetch(`${origin}/api/search?q=fox`)).json()).toMatchObject({ total: 1 });
  });
});
