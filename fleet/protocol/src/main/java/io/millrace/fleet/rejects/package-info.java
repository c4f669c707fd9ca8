/** Rejected events: the blocks and files that hold them, and the specs that replay them. */
@NullMarked
package io.millrace.fleet.rejects;

import org.jspecify.annotations.NullMarked;
