export type { Delivery, Received } from './delivery.ts';
export { readGitHubWebhook } from './github/webhook.ts';
export { readGitLabWebhook } from './gitlab/webhook.ts';
