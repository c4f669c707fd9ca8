package io.millrace.s3;

import com.google.common.base.CharMatcher;
import io.millrace.dialect.druid.HadoopPaths;
import io.millrace.pipeline.Login;
import io.millrace.pipeline.Pipeline;
import io.millrace.pipeline.Source;
import io.millrace.source.BatchInput;
import io.millrace.source.BatchSource;
import io.millrace.source.ConnectorContext;
import io.millrace.source.read.FileInput;
import io.millrace.spec.ExternalResources;
import io.millrace.spec.RequiredAccess;
import io.millrace.spec.SourceType;
import io.millrace.spec.SpecNode;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The listed objects, and those under the prefixes, whose keys match the glob.
 *
 * @param options as for deep storage in S3
 */
public record S3Source(
    List<URI> objects,
    List<URI> prefixes,
    @Nullable String glob,
    @Nullable Login login,
    Map<String, String> options)
    implements BatchSource {
  @Override
  public BatchInput open(Pipeline pipeline, ConnectorContext context) {
    return new FileInput(pipeline, new S3Store(this, context.s3Options().get()));
  }

  /** Reads its part of a spec. */
  public static final class Type implements SourceType {
    @Override
    public String type() {
      return "s3";
    }

    @Override
    public Source read(SpecNode source) {
      List<URI> objects = new ArrayList<>(uris(source.get("uris")));
      for (SpecNode object : source.get("objects").elements()) {
        objects.add(uri(object, object.require("bucket").text(), object.require("path").text()));
      }
      List<URI> prefixes = uris(source.get("prefixes"));
      if (objects.isEmpty() && prefixes.isEmpty()) {
        source.require("uris");
        throw source.refusal("needs uris, prefixes or objects");
      }
      SpecNode properties = source.get("properties");
      properties.refuseIfSet(
          "assumeRoleArn", "is not supported; give the role to the connector's service account");
      source.refuseIfSet(
          "proxyConfig", "is not supported; set the connector's proxy in its JVM options");
      return new S3Source(
          objects,
          prefixes,
          source.get("objectGlob").parseIfPresent(Function.identity()),
          ExternalResources.login(properties, "accessKeyId", "secretAccessKey"),
          clientOptions(source));
    }
  }

  /** Reads a path of a Hadoop job. */
  public static final class Hadoop implements HadoopPaths.Scheme {
    @Override
    public String type() {
      return "s3";
    }

    @Override
    public List<String> aliases() {
      return List.of("s3a", "s3n");
    }

    @Override
    public Source read(SpecNode node, String path) {
      String bucket = StringUtils.substringBefore(StringUtils.substringAfter(path, "://"), "/");
      String key = StringUtils.substringAfter(StringUtils.substringAfter(path, "://"), "/");
      int glob = HadoopPaths.GLOB.indexIn(key);
      String whole = CharMatcher.is('/').trimTrailingFrom(key);
      return new S3Source(
          List.of(),
          List.of(uri(node, bucket, glob < 0 ? whole : key.substring(0, glob))),
          whole + "{,/[!_.]*}",
          null,
          Map.of());
    }
  }

  private static Map<String, String> clientOptions(SpecNode source) {
    Map<String, String> options = new HashMap<>();
    SpecNode endpoint = source.get("endpointConfig");
    SpecNode client = source.get("clientConfig");
    client.accept(
        "disableChunkedEncoding", "forceGlobalBucketAccessEnabled", "crossRegionAccessEnabled");
    String protocol = client.get("protocol").oneOf("https", "http");
    SpecNode url = endpoint.get("url");
    if (url.isPresent()) {
      options.put(
          "endpoint",
          ExternalResources.http(
                  url, url.text().contains("://") ? url.text() : protocol + "://" + url.text())
              .toString());
    }
    if (endpoint.get("signingRegion").isPresent()) {
      options.put("region", endpoint.get("signingRegion").text());
    }
    if (client.get("enablePathStyleAccess").flag(false)) {
      options.put("path.style", "true");
    }
    return options;
  }

  private static List<URI> uris(SpecNode list) {
    List<URI> uris = new ArrayList<>();
    for (SpecNode each : list.elements()) {
      URI uri = ExternalResources.uri(each, each.text());
      if (!"s3".equals(uri.getScheme()) || uri.getAuthority() == null) {
        throw each.refusal("expected s3://bucket/key");
      }
      uris.add(uri(each, uri.getAuthority(), uri.getPath().replaceFirst("^/", "")));
    }
    return uris;
  }

  private static URI uri(SpecNode node, String bucket, String key) {
    node.needs(RequiredAccess.Kind.HOST, "s3://" + bucket);
    try {
      return new URI("s3", bucket, "/" + key, null, null);
    } catch (URISyntaxException e) {
      throw node.refusal("is not an address: " + e.getReason());
    }
  }
}
