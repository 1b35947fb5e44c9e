// The views have narrower types than the schemas, whose codes and names are open sets. So a view's
// values must fit its schema, and these types check that the two also have the same fields.

type Fields<T> = T extends object ? keyof T & string : never;

type At<T, Field> = T extends object ? (Field extends keyof T ? T[Field] : never) : never;

type Items<T> = T extends readonly (infer Item)[] ? Item : never;

/** The path of each field, at any depth, that only one of the two has. */
type Unshared<View, Json, Path extends string = ""> = [Extract<Json, object>] extends [never]
  ? never
  : [Items<Json>] extends [never]
    ? string extends Fields<Json>
      ? Unshared<At<View, Fields<View>>, At<Json, string>, `${Path}.*`>
      : {
          [Field in Fields<View> | Fields<Json>]: Field extends Fields<View> & Fields<Json>
            ? Unshared<At<View, Field>, At<Json, Field>, `${Path}.${Field}`>
            : `${Path}.${Field}`;
        }[Fields<View> | Fields<Json>]
    : Unshared<Items<View>, Items<Json>, `${Path}[]`>;

/** Nothing if they have the same fields. Otherwise no value has this type, and the error names the fields. */
export type SameFields<View, Json> = [Unshared<View, Json>] extends [never]
  ? unknown
  : { readonly notInBothViewAndSchema: Unshared<View, Json> };
