/** Something that was assumed, repaired or left out while reading, which the user must be told. */
export interface Notice {
  /** What code knows it by, in kebab case: `year-assumed`. Unlike the label, it never holds a value. */
  readonly kind: string;
  /** Two or three words for the explorer's title line: "line breaks restored". */
  readonly label: string;
  /** A whole sentence, with the way out if there is one. */
  readonly text: string;
  /** Set where notices with one label, from several inputs, can be said in one sentence. `inputs` lists their names. */
  readonly about?: { readonly input: string; textFor(inputs: string): string };
}
