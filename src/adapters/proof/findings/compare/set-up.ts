import {
  bodyOf,
  declaredIn,
  leaf,
  namesIn,
  rewritten,
  type Shape,
  withParts,
} from "../../languages/shape.ts";
import { isBeside, type Piece } from "./outline.ts";
import type { Pairs } from "./pairs.ts";

/** Set-up that only one side has is put at the start of that side's test. */
export function withSetUp(old: Piece, now: Piece, pairs: Pairs): [Shape, Shape] {
  if (old.role !== "test") return [old.shape, now.shape];
  const setUpOf = (test: Piece): Piece[] =>
    test.file.pieces.filter((it) => it.role === "setUp" && isBeside(test, it));
  const only = (test: Piece, other: Piece): Piece[] => {
    const others = setUpOf(other);
    return setUpOf(test).filter(
      (it) => !others.some((its) => its === pairs.get(it) || its.shape.key === it.shape.key),
    );
  };
  // Set-up that is gone altogether is reported as lost.
  return [
    begunWith(
      only(old, now).filter((it) => pairs.has(it)),
      old.shape,
      now.shape,
    ),
    begunWith(only(now, old), now.shape, old.shape),
  ];
}

function begunWith(setUp: readonly Piece[], test: Shape, other: Shape): Shape {
  const body = bodyOf(test);
  if (!body || setUp.length === 0) return test;
  const statements = setUp.flatMap(({ shape, node }) => {
    const own = bodyOf(shape) ?? withParts(body, [shape]);
    const locals = declaredIn(own);
    const apart = rewritten(own, (it) =>
      it.type === "name" && locals.has(it.text)
        ? { ...it, ...leaf("name", it.node, `${it.text}@${node.line}`) }
        : undefined,
    );
    return apart.parts;
  });
  const whole = rewritten(test, (it) =>
    it === body ? withParts(it, [...statements, ...it.parts]) : undefined,
  );
  // What set-up keeps in `self` was a variable of the test.
  const [known, kept] = [
    new Set(namesIn(other)),
    new Set(
      namesIn(
        ...statements.flatMap(({ type, parts }) => (type === "bind" ? parts.slice(0, 1) : [])),
      ),
    ),
  ];
  const variables = declaredIn(other);
  return rewritten(whole, (it) => {
    const [object, word] = it.parts;
    const name = `self.${word?.text}`;
    const wasOwn =
      it.type === "member" && object?.text === "self" && kept.has(name) && !known.has(name);
    return wasOwn && word && variables.has(word.text)
      ? leaf("name", it.node, word.text)
      : undefined;
  });
}
