/** Merges stored segments into new ones. */
@NullMarked
package io.millrace.rewrite;

import org.jspecify.annotations.NullMarked;
