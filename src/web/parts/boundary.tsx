import { Component, type ReactNode } from "react";

interface BoundaryProps {
  readonly instead: ReactNode;
  readonly children: ReactNode;
}

/** A graph or a document that cannot be drawn must not take the rest of the page with it. */
export class Boundary extends Component<BoundaryProps, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override render(): ReactNode {
    return this.state.hasFailed ? this.props.instead : this.props.children;
  }
}
