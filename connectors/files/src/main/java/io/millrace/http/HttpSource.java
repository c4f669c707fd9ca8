package io.millrace.http;

import io.millrace.pipeline.Login;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Secret;
import io.millrace.pipeline.Source;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.source.read.FileInput;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Files behind HTTP addresses. */
public record HttpSource(List<URI> uris, @Nullable Login login, Map<String, Secret> headers)
    implements BatchSource {
  @Override
  public BatchInput open(Pipeline pipeline, ConnectorContext context) {
    return new FileInput(pipeline, new HttpStore(this, context.mayReach()));
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "http";
    }

    @Override
    public Source read(SpecNode source) {
      return new HttpSource(
          source.require("uris").elements().stream().map(ExternalResources::http).toList(),
          ExternalResources.login(
              source, "httpAuthenticationUsername", "httpAuthenticationPassword"),
          ExternalResources.secrets(source.get("requestHeaders")));
    }
  }
}
