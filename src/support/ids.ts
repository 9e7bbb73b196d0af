/** An integer that indexes tables of one kind of thing. The brand exists only for the type checker. */
export type Id<Brand extends string> = number & { readonly brand: Brand };
