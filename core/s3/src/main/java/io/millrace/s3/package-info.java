/** Deep storage in Amazon S3, or any store that speaks its API. */
@NullMarked
package io.millrace.s3;

import org.jspecify.annotations.NullMarked;
