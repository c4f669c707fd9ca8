/** The fleet's deep storage, and how it is told from another. */
@NullMarked
package io.millrace.fleet.storage;

import org.jspecify.annotations.NullMarked;
