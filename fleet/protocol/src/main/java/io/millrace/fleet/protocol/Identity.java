package io.millrace.fleet.protocol;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.Map;

/**
 * Tells something outside the fleet from another of its name. Class names are part of the format.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface Identity {
  /** Deep storage is the one that has the file at this path. */
  record OfStorage(String marker) implements Identity {}

  /**
   * A stream's topic is the one with this id.
   *
   * @param landmarks by partition, if the broker gives its topics no ids
   */
  record OfTopic(String topicId, Map<Integer, Landmark> landmarks) implements Identity {}

  /** A record that was seen in a partition, by a hash of its time, key and value. */
  record Landmark(long offset, long fingerprint) {}
}
