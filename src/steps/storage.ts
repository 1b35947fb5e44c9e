export interface Archive {
  readonly path: string;
  readonly sha256: string;
  readonly bytes: number;
  readonly files: number;
}

/** Credentials are read from the environment at each use, and are never part of this. */
export type Store =
  | { readonly kind: "folder"; readonly dir: string }
  | {
      readonly kind: "s3";
      readonly endpoint: string;
      readonly region: string;
      readonly bucket: string;
      readonly prefix: string;
      readonly linkTtlMs: number;
    };
