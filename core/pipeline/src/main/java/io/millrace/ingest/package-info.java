/** The hot path: from decoded fields, through transforms, into column blocks. */
@NullMarked
package io.millrace.ingest;

import org.jspecify.annotations.NullMarked;
