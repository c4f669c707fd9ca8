package io.millrace.fleet.protocol;

/**
 * A stream's partition was moved by hand.
 *
 * @param from where it had got to
 * @param newTopic whether {@code to} is an offset of another topic of the same name
 * @param rejectsEnd the end of the rejects topic at that moment
 */
public record Reset(
    String datasource,
    String topic,
    int partition,
    long from,
    long to,
    boolean newTopic,
    long rejectsEnd,
    long time) {
  public String key() {
    return datasource + "/" + topic + "/" + partition + "/" + time;
  }
}
