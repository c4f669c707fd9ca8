/** What a batch source implements, and what all of them share: splits, files and retries. */
@NullMarked
package io.millrace.source;

import org.jspecify.annotations.NullMarked;
