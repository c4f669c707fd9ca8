/** The topics that streams read, and how far they have got. */
@NullMarked
package io.millrace.fleet.inputs;

import org.jspecify.annotations.NullMarked;
