package io.millrace.dialect.addax;

import io.millrace.pipeline.Sink;
import io.millrace.plugin.Extension;
import io.millrace.spec.SpecNode;
import java.util.List;

/** A writer of an Addax job. Its type is the writer's {@code name}. */
public interface AddaxWriter extends Extension {
  /** As {@link SinkType#read}. */
  Sink read(SpecNode parameter);

  /** The names of a row's values, given those that the job lists. None leaves them to the sink. */
  default List<String> columns(List<String> listed) {
    return listed;
  }
}
