/** The version in package.json, which the build fills in. */
declare const TINSEL_VERSION: string;
