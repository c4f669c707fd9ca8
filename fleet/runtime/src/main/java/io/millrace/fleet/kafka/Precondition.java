package io.millrace.fleet.kafka;

/**
 * What must still hold when a submission is written.
 *
 * @param subject what it is about; writes about the same subject are checked and made one at a time
 * @param check throws the refusal if it does not hold
 */
public record Precondition(String subject, Runnable check) {}
