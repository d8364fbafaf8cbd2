import { z } from 'zod';
import { PRODUCT_NAME, PRODUCT_VERSION } from '../../model/product.js';
import type { Endpoint } from './endpoints.js';
import { error } from './responses.js';

/** As input, so that a field with a default is optional, and an answer may gain fields. */
function schemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: 'input' });
  return rest;
}

const jsonContent = (schema: z.ZodType): object => ({ 'application/json': { schema: schemaOf(schema) } });

function parametersOf({ path, input }: Endpoint): object[] {
  const { properties = {}, required = [] } = schemaOf(input);
  return Object.entries(properties).map(([name, schema]) => {
    return { name, in: path.includes(`{${name}}`) ? 'path' : 'query', required: required.includes(name), schema };
  });
}

function operationOf(endpoint: Endpoint): object {
  const { method, path, summary, input, output } = endpoint;
  return {
    operationId: method + path.replace(/^\/api|\/\{\w+\}/g, '').replace(/\/(\w)/g, (_, letter) => letter.toUpperCase()),
    summary,
    ...(method === 'get' ? { parameters: parametersOf(endpoint) } : { requestBody: { content: jsonContent(input) } }),
    responses: {
      200: { description: summary, content: typeof output === 'string' ? { [output]: {} } : jsonContent(output) },
      default: { $ref: '#/components/responses/Error' },
    },
  };
}

export function openApiDocument(endpoints: readonly Endpoint[], needsToken: boolean): object {
  return {
    openapi: '3.1.0',
    info: { title: `${PRODUCT_NAME} API`, version: PRODUCT_VERSION },
    paths: Object.fromEntries(
      endpoints.map((endpoint) => [endpoint.path, { [endpoint.method]: operationOf(endpoint) }]),
    ),
    security: needsToken ? [{ token: [] }] : [],
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: { Error: { description: 'The cause, in one line', content: jsonContent(error) } },
    },
  };
}
