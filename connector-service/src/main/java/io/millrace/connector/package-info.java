/** The connector service: lists a job's files and cuts them into chunks. */
@NullMarked
package io.millrace.connector;

import org.jspecify.annotations.NullMarked;
