/** Blocks between stages: where they are sent, and how they wait to be merged. */
@NullMarked
package io.millrace.fleet.window;

import org.jspecify.annotations.NullMarked;
