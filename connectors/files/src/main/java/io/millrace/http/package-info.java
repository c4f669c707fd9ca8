/** Files behind HTTP addresses. */
@NullMarked
package io.millrace.http;

import org.jspecify.annotations.NullMarked;
