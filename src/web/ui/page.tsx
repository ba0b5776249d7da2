import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';

interface PageProps {
  title: string;
  /** The pages above it. With these, the content brings its own heading. */
  trail?: { href: string; name: string }[];
  /** What the browser's tab says, if not the title. */
  tabTitle?: string | undefined;
  tools?: ReactNode;
  className?: string;
  children: ReactNode;
}

let isFirstPage = true;

export function Page({ title, trail, tabTitle, tools, className, children }: PageProps): ReactNode {
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    document.title = `${tabTitle ?? title} · Culprit`;
  }, [title, tabTitle]);
  // A browser does this by itself only when it loads a document.
  useEffect(() => {
    if (!isFirstPage) {
      scrollTo(0, 0);
      if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
    }
    isFirstPage = false;
  }, []);
  return (
    <main id="main" ref={main} tabIndex={-1} className={className}>
      <div className="page-bar">
        {trail ? (
          <nav aria-label="Breadcrumb" className="trail">
            {trail.map(({ href, name }) => (
              <span key={href}>
                <Link href={href}>{name}</Link>
                <ChevronRight />
              </span>
            ))}
            <b className="one-line">{title}</b>
          </nav>
        ) : (
          <h1>{title}</h1>
        )}
        {tools && <div className="tools">{tools}</div>}
      </div>
      {children}
    </main>
  );
}

interface CardProps {
  title: ReactNode;
  note?: ReactNode;
  className?: string;
  children: ReactNode;
}

export function Card({ title, note, className = '', children }: CardProps): ReactNode {
  return (
    <section className={`card ${className}`}>
      <div className="card-head">
        <h2>{title}</h2>
        {note && <div className="card-note">{note}</div>}
      </div>
      {children}
    </section>
  );
}

/** One figure in a `<dl className="stats">`. */
export function Stat({ name, note, children }: { name: string; note?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>
        <b>{children}</b>
        {note && <span>{note}</span>}
      </dd>
    </div>
  );
}
