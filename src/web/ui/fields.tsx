import { Check, Copy, Search } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link } from 'wouter';
import { useKeys } from '../lib/keys.ts';

const TYPING_MS = 200;
const COPIED_MS = 1500;

interface SelectProps {
  label: string;
  value: string | undefined;
  options: [value: string, name: string][];
  onChange(value: string): void;
}

export function Select({ label, value = '', options, onChange }: SelectProps): ReactNode {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChange(event.target.value)}>
      {options.map(([option, name]) => (
        <option key={option} value={option}>
          {name}
        </option>
      ))}
    </select>
  );
}

export function RepoSelect({
  known = [],
  value,
  onChange,
}: Pick<SelectProps, 'value' | 'onChange'> & { known: string[] | undefined }): ReactNode {
  const repos = [...new Set([...known, ...(value ? [value] : [])])];
  const options = repos.map((repo): [string, string] => [repo, repo]);
  if (repos.length < 2 && !value) return null;
  return (
    <Select label="Repository" value={value} options={[['', 'All repositories'], ...options]} onChange={onChange} />
  );
}

export interface Tab {
  href: string;
  name: ReactNode;
  isCurrent: boolean;
}

export function Tabs({
  label,
  tabs,
  className = 'tabs',
}: {
  label: string;
  tabs: Tab[];
  className?: string;
}): ReactNode {
  return (
    <nav className={className} aria-label={label}>
      {tabs.map(({ href, name, isCurrent }) => (
        <Link key={href} href={href} aria-current={isCurrent ? 'true' : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}

interface SearchProps {
  label: string;
  value: string | undefined;
  /** Hears of the text once the typing pauses. */
  onChange(value: string): void;
  onEnter?(isBackwards: boolean): void;
}

export function SearchBox({ label, value = '', onChange, onEnter }: SearchProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [draft, setDraft] = useState<string>();
  const timer = useRef(0);
  useEffect(() => () => clearTimeout(timer.current), []);
  useKeys({ '/': () => input.current?.select() });
  const commit = (text: string): void => {
    clearTimeout(timer.current);
    onChange(text);
    setDraft(undefined);
  };
  return (
    <label className="search">
      <Search />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        maxLength={500}
        spellCheck={false}
        value={draft ?? value}
        onChange={({ target }) => {
          setDraft(target.value);
          clearTimeout(timer.current);
          timer.current = window.setTimeout(commit, TYPING_MS, target.value);
        }}
        onKeyDown={(event) => {
          if (event.key === 'Escape') event.currentTarget.blur();
          if (event.key !== 'Enter') return;
          event.preventDefault();
          if (draft === undefined) onEnter?.(event.shiftKey);
          else commit(draft);
        }}
      />
      <kbd>/</kbd>
    </label>
  );
}

/** Browsers have a clipboard only on HTTPS and loopback. */
export function CopyButton({ text, label }: { text: string; label: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  if (!isSecureContext) return null;
  const copy = async (): Promise<void> => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(setCopied, COPIED_MS, false);
  };
  return (
    <button type="button" className="icon" aria-label={label} title={label} onClick={copy}>
      {isCopied ? <Check /> : <Copy />}
    </button>
  );
}

export function Command({ text }: { text: string }): ReactNode {
  return (
    <div className="command">
      <code>{text}</code>
      <CopyButton text={text} label="Copy the command" />
    </div>
  );
}
