package io.millrace.fleet.protocol;

/** A topic that data crosses, and the ledger's counters at its two ends. */
public enum Hop {
  RAW(Topic.RAW, Counter.RAW_BYTES_SENT, Counter.RAW_BYTES_RECEIVED, Counter.RAW_BYTES_MISSING),
  PARSED(Topic.PARSED, Counter.PARSED_SENT, Counter.PARSED_RECEIVED, Counter.PARSED_MISSING),
  ROLLED_UP(
      Topic.ROLLED_UP,
      Counter.ROLLED_UP_SENT,
      Counter.ROLLED_UP_RECEIVED,
      Counter.ROLLED_UP_MISSING);

  public final Topic topic;
  public final Counter sent;
  public final Counter received;

  /** What an audit showed will never arrive. */
  public final Counter missing;

  Hop(Topic topic, Counter sent, Counter received, Counter missing) {
    this.topic = topic;
    this.sent = sent;
    this.received = received;
    this.missing = missing;
  }
}
