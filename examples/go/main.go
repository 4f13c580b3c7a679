// Usage: go run . [ADDRESS]. Streams a solution, follows hints, and meets an unsolvable board.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	_ "google.golang.org/grpc/health" // Turns on the service config's health checks.
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "slided-example/gen/slided/v1"
)

const serviceConfig = "../../deploy/service-config.json"

func solve(ctx context.Context, solver pb.SolverServiceClient, board *pb.Board) error {
	stream, err := solver.Solve(ctx, &pb.SolveRequest{Board: board})
	if err != nil {
		return err
	}
	for {
		reply, err := stream.Recv()
		switch {
		case err == io.EOF:
			return nil
		case reason(err) == "UNSOLVABLE":
			fmt.Println("unsolvable:", status.Convert(err).Message())
			return nil
		case err != nil:
			return err
		}
		switch event := reply.Event.(type) {
		case *pb.SolveResponse_Progress:
			fmt.Fprintf(os.Stderr, "at least %d moves\n", event.Progress.GetLowerBound())
		case *pb.SolveResponse_Move:
			fmt.Printf("move %d: tile %d\n", event.Move.Number, event.Move.Tile)
		case *pb.SolveResponse_Summary:
			quality := "the best found"
			if event.Summary.GetOptimal() {
				quality = "optimal"
			}
			fmt.Println(event.Summary.Moves, "is", quality)
		}
	}
}

// reason returns the ErrorInfo reason, which is empty if the error did not come from the daemon.
func reason(err error) string {
	for _, detail := range status.Convert(err).Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok {
			return info.Reason
		}
	}
	return ""
}

func followHints(ctx context.Context, solver pb.SolverServiceClient, start *pb.Board) error {
	board := proto.Clone(start).(*pb.Board)
	request := &pb.HintRequest{Board: board, Notation: pb.Notation_NOTATION_TILE_NUMBERS}
	for {
		hint, err := solver.Hint(ctx, request)
		if err != nil || hint.Move == nil {
			return err
		}
		move := hint.Move
		fmt.Printf("hint: tile %d, %d to go\n", move.Tile, hint.Summary.GetLength())
		board.Tiles[move.FromCell.GetY()*board.Width+move.FromCell.GetX()] = 0
		board.Tiles[move.ToCell.GetY()*board.Width+move.ToCell.GetX()] = move.Tile
		// With the plan passed on, any replica carries on from where the last one stopped.
		request.Plan, request.Played = hint.Summary.Moves, fmt.Sprint(move.Tile)
	}
}

func run(address string) error {
	config, err := os.ReadFile(serviceConfig)
	if err != nil {
		return err
	}
	connection, err := grpc.NewClient(address,
		grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithDefaultServiceConfig(string(config)))
	if err != nil {
		return err
	}
	defer connection.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()

	solver := pb.NewSolverServiceClient(connection)
	board := &pb.Board{Width: 3, Height: 3, Tiles: []int32{4, 1, 3, 7, 2, 6, 0, 5, 8}}
	if err := solve(ctx, solver, board); err != nil {
		return err
	}
	if err := followHints(ctx, solver, board); err != nil {
		return err
	}
	return solve(ctx, solver, &pb.Board{Text: "1 2 3/4 5 6/8 7 0"})
}

func main() {
	address := "127.0.0.1:50051"
	if len(os.Args) > 1 {
		address = os.Args[1]
	}
	if err := run(address); err != nil {
		log.Fatal(err)
	}
}
