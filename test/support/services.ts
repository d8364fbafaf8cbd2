// The real servers that scripts/services.sh starts.
import { describe, test } from 'vitest';

export type Service = 'solr' | 'opensearch' | 'postgres' | 'redis' | 's3';

const variableOf = (service: Service) => `DRAGLINE_TEST_${service.toUpperCase()}`;

/** S3's URL holds the access key and the secret as its user and password. */
export const serviceUrl = (service: Service) => process.env[variableOf(service)] ?? '';

/** A suite that needs servers. Without them it is skipped and says so, but in CI that is a failure. */
export function describeWith(services: Service | Service[], name: string, suite: () => void) {
  const missing = [services].flat().filter((service) => !serviceUrl(service));
  if (missing.length === 0) return describe(name, suite);
  const need = `needs ${missing.map(variableOf).join(' and ')}: eval "$(scripts/services.sh start ${missing.join(' ')})"`;
  if (process.env.CI) {
    return test(name, () => {
      throw new Error(`This suite ${need}`);
    });
  }
  process.stderr.write(`Skipped "${name}", which ${need}\n`);
  return describe.skip(name, suite);
}
