package io.millrace.fleet.stage;

import com.google.common.base.Throwables;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.SerializationException;

/** Tells what a pipeline brought on itself from what has gone wrong around it. */
public final class Faults {
  private Faults() {}

  /**
   * Returns if the failure is a pipeline's own, so that it may fail alone. Kafka's exceptions, such
   * as fencing and time-outs, and a lack of memory are thrown on, to abort the transaction.
   */
  public static void rethrowUnlessOwn(Throwable failure) {
    for (Throwable cause : Throwables.getCausalChain(failure)) {
      // A plugin may decode with Kafka's own deserializers.
      boolean ofContent =
          cause instanceof SerializationException || cause instanceof ConfigException;
      if ((cause instanceof KafkaException && !ofContent) || cause instanceof OutOfMemoryError) {
        Throwables.throwIfUnchecked(cause);
      }
    }
  }
}
