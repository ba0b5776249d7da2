import { Activity, CircleDot, Coins, Cpu, LogOut, Moon, Scale, SquareTerminal, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useSetup } from '../api/client.ts';
import { chooseTheme, useTheme } from '../lib/theme.ts';

const PLACES = [
  { href: '/', name: 'Issues', Icon: CircleDot, paths: /^\/(?:issues|log|$)/ },
  { href: '/health', name: 'CI health', Icon: Activity, paths: /^\/health/ },
  { href: '/costs', name: 'Costs', Icon: Coins, paths: /^\/costs/ },
  { href: '/decisions', name: 'Decisions', Icon: Scale, paths: /^\/decisions/ },
  { href: '/sql', name: 'SQL', Icon: SquareTerminal, paths: /^\/sql/ },
];

export function Navigation(): ReactNode {
  const [path] = useLocation();
  const setup = useSetup();
  const other = useTheme() === 'dark' ? 'light' : 'dark';
  const models = Object.entries(setup?.models ?? {}).map(([tier, model]) => `${tier}: ${model}`);
  return (
    <header className="sidebar">
      <Link href="/" className="brand">
        Culprit
      </Link>
      <nav aria-label="Main">
        {PLACES.map(({ href, name, Icon, paths }) => (
          <Link key={href} href={href} aria-current={paths.test(path) ? 'page' : undefined}>
            <Icon />
            {name}
          </Link>
        ))}
      </nav>
      <div className="sidebar-foot">
        <span className="models" title={models.join('\n') || 'CULPRIT_MODELS names them'}>
          <Cpu />
          {setup && (models.length > 0 ? 'Models on' : 'No model')}
        </span>
        <button type="button" className="icon" aria-label={`Use the ${other} theme`} onClick={() => chooseTheme(other)}>
          {other === 'dark' ? <Moon /> : <Sun />}
        </button>
        {setup?.hasToken && (
          <form method="post" action="/sign-out">
            <button type="submit" className="icon" aria-label="Sign out" title="Sign out">
              <LogOut />
            </button>
          </form>
        )}
      </div>
    </header>
  );
}
