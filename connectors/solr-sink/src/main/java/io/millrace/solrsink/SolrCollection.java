package io.millrace.solrsink;

import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.solr.SolrLocator;
import io.millrace.pipeline.RowSink;
import io.millrace.pipeline.Sink;
import io.millrace.pipeline.Source;
import io.millrace.plugin.Plugins;
import io.millrace.solr.SolrSink;
import io.millrace.source.MorphlineSupport;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.SinkType;
import io.millrace.spec.SpecNode;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A collection. With none, each {@code loadSolr} of the morphline names its own. */
public record SolrCollection(@Nullable SolrLocator locator) implements Sink {
  @Override
  public RowSink open(Plugins plugins) {
    return new SolrRows(locator);
  }

  @Override
  public boolean overwrites(Source source) {
    return true;
  }

  /** Reads its part of a spec, and gives morphlines Solr's schemas. */
  public static final class Type implements SinkType, MorphlineSupport {
    @Override
    public String type() {
      return "solr";
    }

    @Override
    public MorphlineOptions extend(MorphlineOptions options) {
      return options.withSchemas(locator -> new SolrSink(locator).schema());
    }

    @Override
    public Sink read(SpecNode sink) {
      SpecNode zookeeper = sink.get("zkHost");
      SpecNode url = sink.get("solrUrl");
      SpecNode collection =
          zookeeper.isPresent() ? sink.require("collection") : sink.get("collection");
      int batch = (int) sink.setting("batchSize").number(1_000, 1, 100_000);
      if (!zookeeper.isPresent() && !url.isPresent()) {
        if (!sink.context().morphlineMayLoad) {
          throw sink.refusal("needs solrUrl, or zkHost and collection");
        }
        return new SolrCollection(null);
      }
      return new SolrCollection(
          new SolrLocator(
              collection.parseIfPresent(Function.identity()),
              zookeeper.isPresent() ? ExternalResources.zookeeper(zookeeper) : null,
              url.isPresent() ? ExternalResources.http(url).toString() : null,
              batch));
    }
  }
}
