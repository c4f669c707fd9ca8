/** S3 as input and as deep storage. */
@NullMarked
package io.millrace.s3;

import org.jspecify.annotations.NullMarked;
