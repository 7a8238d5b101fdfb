package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
)

// handshakeFacts reads go-plugin's HandshakeConfig from the source, as it is not exported.
func handshakeFacts(r release) (facts, error) {
	paths, err := filepath.Glob(filepath.Join(r.dir, rpcFolder, "*.go"))
	if err != nil {
		return nil, err
	}
	fields, constants := map[string]ast.Expr{}, map[string]ast.Expr{}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.ValueSpec:
				for i, value := range node.Values {
					constants[node.Names[i].Name] = value
				}
			case *ast.CompositeLit:
				if name, ok := node.Type.(*ast.SelectorExpr); ok && name.Sel.Name == "HandshakeConfig" {
					for _, element := range node.Elts {
						if pair, ok := element.(*ast.KeyValueExpr); ok {
							fields[types.ExprString(pair.Key)] = pair.Value
						}
					}
				}
			}
		}
	}
	f := facts{}
	for name, value := range fields {
		if constant, ok := value.(*ast.Ident); ok {
			value = constants[constant.Name]
		}
		literal, ok := value.(*ast.BasicLit)
		if !ok {
			return nil, fmt.Errorf("the handshake's %s is neither a literal nor the name of one", name)
		}
		f[name] = literal.Value
	}
	return f, nil
}
