/** A random name, known to both worlds and to no page. */
declare const CHANNEL: string;
/** How far past a size limit text is kept, so that the engine can find a secret that straddles it. */
declare let SLACK: number;
/** A binding that hands a passing message to the engine. */
declare function reportMessage(text: string): void;

interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

interface Point {
  x: number;
  y: number;
}

/** One line of an outline. The Go type `item` describes the fields. */
interface Item {
  depth: number;
  role?: string;
  name?: string;
  text?: string;
  gap?: string;
  id?: number;
  former?: number;
  control?: boolean;
  value?: string;
  context?: string;
  href?: string;
  states?: string[];
  ops?: string[];
  options?: string[];
  offscreen?: boolean;
  covered?: boolean;
  selected?: boolean;
  tag?: string;
  attributes?: string[][];
  box?: Box;
  origin?: Point;
}

/** The Go type `outlineRequest` describes the fields. */
interface OutlineRequest {
  whole?: boolean;
  css?: string;
  markup?: boolean;
  boxes?: boolean;
  clip?: Box;
}
