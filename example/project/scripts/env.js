import { accessSync } from 'node:fs';

try {
  accessSync('.env.local');
} catch (error) {
  console.error(`ERROR: failed to load local settings: ${error.message}`);
}
