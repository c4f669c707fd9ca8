/** Column blocks: some thousand rows held as primitive arrays, and how they are merged. */
@NullMarked
package io.millrace.columns;

import org.jspecify.annotations.NullMarked;
