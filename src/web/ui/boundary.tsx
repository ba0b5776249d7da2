import { Component, type ReactNode } from 'react';
import { Page } from './page.tsx';
import { Failure } from './states.tsx';

/** A fault in one page leaves the navigation standing. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      <Page title="Error">
        <Failure error={error} onRetry={() => location.reload()} />
      </Page>
    );
  }
}
