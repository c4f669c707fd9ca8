package io.millrace.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How the new rows of a query are told from those that are stored.
 *
 * @param column the watermark: a number or time that grows as rows are added
 * @param keyColumns tell apart the rows that have the same watermark
 * @param lookBack how far under the highest watermark a row may still appear: a number, or an ISO
 *     8601 period
 * @param startAfter the first pull leaves out the rows up to this value
 * @param continues the fingerprint of an earlier query that had the same rows
 */
public record Increment(
    String column,
    List<String> keyColumns,
    @Nullable String lookBack,
    @Nullable String startAfter,
    @Nullable String continues) {}
