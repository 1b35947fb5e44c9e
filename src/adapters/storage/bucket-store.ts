import type { Store } from "../files/store.ts";
import { Bucket, type BucketAddress } from "./s3.ts";

/** Keeps its objects under `drover/`, apart from the zips that may share the bucket. */
export function bucketStore(address: BucketAddress, env: NodeJS.ProcessEnv): Store {
  const bucket = new Bucket(address, { env }, new AbortController().signal);
  const root = `${address.prefix}drover/`;
  return {
    name: `the bucket ${address.bucket} at ${address.endpoint}`,
    isFolder: false,
    read: (key) => bucket.read(root + key),
    write: (key, bytes) => bucket.write(root + key, bytes, {}),
    async names(folder, after) {
      const prefix = `${root}${folder}/`;
      return (await bucket.keys(prefix, prefix + after)).map((key) => key.slice(prefix.length));
    },
  };
}
