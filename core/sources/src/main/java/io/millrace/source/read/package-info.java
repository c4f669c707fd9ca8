/** Reads the splits of any source: it unpacks and divides files, and connects again. */
@NullMarked
package io.millrace.source.read;

import org.jspecify.annotations.NullMarked;
