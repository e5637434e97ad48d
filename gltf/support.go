package gltf

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An asset's versions are raw, since some files of glTF 1.0 have a number there.
type asset struct {
	Version    json.RawMessage `json:"version"`
	MinVersion json.RawMessage `json:"minVersion"`
}

func (a asset) check() error {
	version, least := strings.Trim(string(a.Version), `"`), strings.Trim(string(a.MinVersion), `"`)
	switch major, _, _ := strings.Cut(version, "."); {
	case version == "":
		return errors.New("it is JSON, but not glTF 2.0, as it has no asset.version; " + exportAgain)
	case major == "1":
		return errors.New("it is glTF 1.0; " + exportAgain)
	case major != "2":
		return fmt.Errorf("asset.version is %.20q; %s", version, exportAgain)
	case least != "" && least != "2.0":
		return fmt.Errorf("asset.minVersion is %.20q; %s", least, exportAgain)
	}
	return nil
}

var supportedExtensions = []string{"KHR_mesh_quantization", "EXT_mesh_gpu_instancing"}

// harmlessTopics are in the names of extensions that move no triangle. Those come in families that keep growing,
// such as KHR_materials_sheen and EXT_texture_webp, so a list of whole names would soon be out of date.
var harmlessTopics = []string{
	"_material", "_texture", "_image", "_technique", "_light", "_camera", "_audio", "_animation", "_xmp",
	"MSFT_packing_", "KHR_node_visibility",
}

var (
	errDraco   = errors.New(`its geometry is compressed with Draco (KHR_draco_mesh_compression); export it uncompressed, as Blender does with "Compression" turned off`)
	errMeshopt = errors.New("its geometry is compressed with meshopt (EXT_meshopt_compression or KHR_meshopt_compression); export it uncompressed, as gltfpack does without -c and -cc")
)

func checkExtensions(required []string) error {
	for _, name := range required {
		switch {
		case name == "KHR_draco_mesh_compression":
			return fmt.Errorf("extensionsRequired: %w", errDraco)
		case strings.HasSuffix(name, "_meshopt_compression"):
			return fmt.Errorf("extensionsRequired: %w", errMeshopt)
		case slices.Contains(supportedExtensions, name):
		case !slices.ContainsFunc(harmlessTopics, func(topic string) bool { return strings.Contains(name, topic) }):
			return fmt.Errorf("extensionsRequired: %.80q may change the geometry, and is not supported; export the level without it", name)
		}
	}
	return nil
}
