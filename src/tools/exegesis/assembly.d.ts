/** The bundler imports assembly as text. */
declare module '*.s' {
  const text: string;
  export default text;
}
