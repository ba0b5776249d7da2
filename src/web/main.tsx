import 'uplot/dist/uPlot.min.css';
import './styles/index.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { queryClient } from './api/client.ts';
import { App } from './app.tsx';
import { applyTheme } from './lib/theme.ts';

applyTheme();
const root = createRoot(document.getElementById('root') as HTMLElement);
// Rendering at once sends the page's requests before the first paint, and not after it.
flushSync(() =>
  root.render(
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>,
  ),
);
