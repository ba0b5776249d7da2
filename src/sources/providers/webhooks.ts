export { readGitHubWebhook } from './github/webhook.ts';
export { readGitLabWebhook } from './gitlab/webhook.ts';
