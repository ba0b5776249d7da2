import { OpenAPIHono } from '@hono/zod-openapi';
import { HTTPException } from 'hono/http-exception';
import manifest from '../../../package.json' with { type: 'json' };
import { addDecisions } from './decisions.ts';
import type { ApiSetting } from './endpoint.ts';
import { addIssueWork } from './issue-work.ts';
import { addIssues } from './issues.ts';
import { addJobs } from './jobs.ts';
import { addQueue } from './queue.ts';
import { addReports } from './reports.ts';
import { addSql } from './sql.ts';

export function apiRoutes(setting: ApiSetting): OpenAPIHono {
  const api = new OpenAPIHono({
    defaultHook(result) {
      if (result.success) return;
      const faults = result.error.issues.map(({ path, message }) =>
        [path.join('.'), message].filter(Boolean).join(': '),
      );
      throw new HTTPException(400, { message: faults.join('; ') });
    },
  });
  for (const add of [addIssues, addIssueWork, addJobs, addSql, addReports, addDecisions, addQueue]) add(api, setting);
  api.openAPIRegistry.registerComponent('securitySchemes', 'token', { type: 'http', scheme: 'bearer' });
  return api.doc31('/api/openapi.json', {
    openapi: '3.1.0',
    info: { title: 'Culprit', version: manifest.version },
    security: [{ token: [] }, {}],
  });
}
