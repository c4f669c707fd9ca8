/** SQL over HTTP, in a process of its own so that its limits hold. */
@NullMarked
package io.millrace.control.query;

import org.jspecify.annotations.NullMarked;
