/** What a batch source implements, and what it is given. */
@NullMarked
package io.millrace.source;

import org.jspecify.annotations.NullMarked;
